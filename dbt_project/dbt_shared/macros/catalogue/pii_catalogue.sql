{#-
    The kinds of PII. A column has a kind when its name ends in one of `names`, is one of
    `whole_names`, or, in a table of people, is one of `people_names`. Underscores are optional.
    `add` and `scan` also read `names` and `hints` anywhere in a header, if the values fit. A run does not.
    `mask` is the kind's default; `mask_by_name` replaces it for names that hold one of its words.
-#}
{% macro pii_catalogue() %}
    {{ return({
        'EMAIL': {
            'risk': 'HIGH', 'mask': 'TOKEN',
            'names': 'email emails email_address email_addresses email_addr email_id mail_address
                email_adresse mail_adresse adresse_mail courriel correo correo_electronico
                adresse_electronique 邮箱 电子邮件 メールアドレス электронная_почта'.split(),
            'whole_names': ['mail'],
        },
        'PHONE': {
            'risk': 'HIGH', 'mask': 'BY_ENVIRONMENT',
            'names': 'phone phones phone_number phone_numbers phone_no mobile mobile_number
                mobile_phone home_phone work_phone telephone telephone_number tel cell_phone
                cell_number contact_number fax fax_number telefax msisdn whatsapp landline telefon
                telefon_nummer ruf_nummer handy handy_nummer mobil_nummer telefono movil
                celular telefone telefoon festnetz mobil_telefon cell_no mobile_no mob_no ph_no
                tel_no tel_nr telephone_portable 电话 手机 手机号 電話番号 телефон'.split(),
            'people_names': ['cell', 'portable', 'mobil', 'gsm', 'tlf', 'tfno', 'fono'],
            'hints': ['cell', 'call', 'reach'],
        },
        'NAME': {
            'risk': 'MEDIUM', 'mask': 'BY_ENVIRONMENT',
            'names': 'first_name last_name full_name middle_name given_name given_names family_name
                maiden_name birth_name legal_name preferred_name nick_name surname forename fname
                lname contact_name contact_person customer_name client_name employee_name
                patient_name person_name member_name student_name applicant_name passenger_name
                guest_name driver_name doctor_name manager_name owner_name holder_name card_holder
                card_holder_name account_holder beneficiary_name recipient_name sender_name
                spouse_name mother_name father_name guardian_name next_of_kin name_on_card
                name_first name_last user_name vorname nachname familienname geburtsname kundenname
                ansprechpartner prenom nom_de_famille nom_complet nom_de_naissance apellido
                apellidos nombre_completo primer_nombre nombre_de_pila screen_name twitter_handle
                forenames prenoms nom_client nom_du_client nombre_cliente nombre_del_cliente
                nombre_contacto sobrenome cognome voornaam achternaam 姓名 氏名 фамилия отчество
                фио'.split(),
            'whole_names': ['first', 'last', 'maiden'],
            'people_names': 'name names display_name middle given family initials nom nombre
                nombres nome naam login alias 名前 имя'.split(),
        },
        'DOB': {
            'risk': 'MEDIUM', 'mask': 'YEAR',
            'names': 'date_of_birth dob birth_date birth_dt birth_day birth_datetime date_birth
                born_on geburtsdatum geburtstag date_de_naissance date_naissance
                fecha_de_nacimiento fecha_nacimiento fecha_nac date_naiss geb_datum bday
                data_de_nascimento data_nascimento data_di_nascita geboortedatum 出生日期 生年月日
                дата_рождения'.split(),
            'people_names': ['born', 'birth', 'geboren', 'naissance', 'ne_le', 'nacimiento'],
            'hints': ['born', 'birth', 'geboren', 'naissance', 'nacimiento'],
        },
        'ADDRESS': {
            'risk': 'MEDIUM', 'mask': 'BY_ENVIRONMENT',
            'names': 'address addresses addr address_line street street_name street_address
                home_address house_number postal_code post_code zip zip_code birth_place
                place_of_birth home_latitude home_longitude home_lat home_lon adresse anschrift
                strasse haus_nummer plz postleitzahl geburtsort rue code_postal direccion domicilio
                calle codigo_postal cod_postal lieu_de_naissance lugar_de_nacimiento endereco
                indirizzo 地址 住所 адрес'.split(),
            'people_names': 'lat lon lng long latitude longitude coordinates geolocation apartment
                postal cp cep'.split(),
        },
        'SSN': {
            'risk': 'CRITICAL', 'mask': 'BY_ENVIRONMENT',
            'names': 'ssn social_security social_security_number national_id national_identity
                national_identifier national_insurance ni_number nino social_insurance tax_id
                taxpayer_id tax_number tax_identification itin aadhaar cpf steuer_id steuer_nummer
                sozialversicherungsnummer securite_sociale seguridad_social dni nif curp
                soc_sec_id soc_sec_no sv_nummer steuer_identifikationsnummer cedula codice_fiscale
                cuil 身份证号'.split(),
            'people_names': ['sin', 'tin', 'nin', 'nie', 'nir', 'nss', 'rut', 'bsn', 'pesel', 'cuit', 'rfc'],
        },
        'ACCOUNT': {
            'risk': 'HIGH', 'mask': 'BY_ENVIRONMENT',
            'names': 'account_number account_no account_num acct_number acct_no acct_num
                bank_account iban bban sort_code routing_number konto_nummer konto_nr bankleitzahl
                numero_de_compte compte_bancaire numero_de_cuenta cuenta_bancaria'.split(),
        },
        'FINANCIAL': {
            'risk': 'HIGH', 'mask': 'INCOME_TIER',
            'names': 'credit_score fico fico_score schufa_score income salary wage wages gehalt
                einkommen salaire salario sueldo ingreso_mensual ingresos_mensuales ingreso_anual
                ingresos_anuales revenu_annuel revenu_mensuel annual_inc hourly_pay base_pay'.split(),
            'people_names': ['earnings', 'revenu', 'revenus', 'ingresos', 'lohn'],
            'hints': 'earn earnings compensation remuneration pay_rate hourly_rate gross_pay net_pay'.split(),
            'mask_by_name': {'CREDIT_TIER': ['score', 'fico']},
        },
        'PAYMENT': {
            'risk': 'CRITICAL', 'mask': 'BY_ENVIRONMENT',
            'names': 'card_number card_no card_num credit_card credit_card_number debit_card
                cc_number cc_num card_pan cvv cvc card_security_code kreditkarte karten_nummer
                kreditkarten_nummer numero_de_carte carte_bancaire numero_de_tarjeta
                tarjeta_de_credito'.split(),
            'whole_names': ['pan'],
            'mask_by_name': {'DROP': ['cvv', 'cvc', 'securitycode']},
        },
        'IP': {
            'risk': 'MEDIUM', 'mask': 'TOKEN',
            'names': 'ip ip_address ip_addr ipv4 ipv6 ipv4_address ipv6_address remote_addr
                mac_address ip_adresse adresse_ip direccion_ip'.split(),
        },
        'ID': {
            'risk': 'HIGH', 'mask': 'BY_ENVIRONMENT',
            'names': 'passport passport_number passport_id drivers_license drivers_licence
                driver_license driver_licence driving_license driving_licence id_card identity_card
                license_plate nhs_number medical_record_number mrn reisepass pass_nummer
                ausweis_nummer personalausweis fuhrerschein fuehrerschein passeport
                permis_de_conduire pasaporte licencia_de_conducir'.split(),
            'whole_names': ['drivers'],
            'people_names': ['license_number', 'licence_number', 'id_number'],
            'hints': 'license licence insurance medicare medicaid government identity state_id'.split(),
        },
        'SENSITIVE': {
            'risk': 'CRITICAL', 'mask': 'DROP',
            'names': 'password password_hash password_salt passwd pwd passphrase security_answer
                ethnicity ethnic_group ethnic_origin religion diagnosis diagnoses diagnosis_code
                medical_condition sexual_orientation political_affiliation passwort kennwort
                konfession diagnose mot_de_passe contrasena etnia diagnostico'.split(),
            'whole_names': ['race'],
            'people_names': 'pin disability medication allergies blood_type blood_group raza'.split(),
            'hints': 'secret token salt api_key access_key private_key otp pin'.split(),
        },
    }) }}
{% endmacro %}
